robots: robots.staging.txt
live: https://staging.example.com

expect:
  - crawlers: all
    must-block: [/]
    reason: Staging repeats production's pages.
