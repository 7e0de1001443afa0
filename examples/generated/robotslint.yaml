# Build first: SITE_ENV=production sh build.sh
robots: dist/robots.txt
# Git holds no earlier build, so the live file is the only baseline.
live: https://www.example.com

expect:
  - crawlers: all:search
    must-allow: [/, /docs/*]
  - crawlers: all
    must-block: [/account/, /checkout/]
