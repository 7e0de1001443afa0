robots: built.txt
snapshot: robots.snapshot.txt
urls: [pages.txt]

expect:
  - crawlers: [Googlebot, bingbot]
    must-allow: [/, /products/<slug>]
    except: [/products/test]
    reason: The shop lives on search.
  - crawlers: all
    must-block: [/cart/]
    signals: {ai-train: no}

rules: {redundant-rule: off}
ignore:
  - rule: overbroad-prefix
    line: "Disallow: /search"
    reason: Nothing else starts so.

accept:
  - crawlers: "*"
    added:
      - "Disallow: /drafts/"
      - "Content-Signal: search=yes, ai-train=no, ai-input=no"
    removed: "Disallow: /old/"
    reason: "The archive opens, and drafts close."
