robots: public/robots.txt
live: https://www.example.com

expect:
  - crawlers: all:search
    must-allow: [/, /products/*]
    reason: Staging's file must never reach production.
  - crawlers: all
    must-block: [/account/, /cart/]
