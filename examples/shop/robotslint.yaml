robots: public/robots.txt

expect:
  - crawlers: [Googlebot, bingbot]
    must-allow: [/, /administration, /products/*]
  - crawlers: all
    must-block: [/admin, /admin/, /cart/]
