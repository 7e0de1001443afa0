# Version 1 of the format, with every key that it had.
robots: robots.txt
live: https://www.example.com
urls: []

expect:
  - crawlers: [Googlebot, bingbot]
    must_allow: [/, "/{en,de}/products"]
    reason: Product pages bring most of our traffic.
  - crawlers: all
    must-block: [/admin/]

accept:
  - removed: "Disallow: /*?skuId="
    reason: Variant pages should be indexed.
  - added: "Disallow: /drafts/"
    crawlers: "*"
  - added: "User-agent: Twitterbot"
    reason: Previews for everything.

rules:
  group-drops-rules: off
  query-parameter-gap: off

ignore:
  - rule: overbroad-prefix
    line: "Disallow: /search"
    reason: Every URL that starts so is a search page.
