#!/bin/sh
# Stands for a site's build. One unset variable closes the whole site, and no diff of the source shows it.
set -eu
mkdir -p dist
{
  echo 'User-agent: *'
  if [ "${SITE_ENV:-}" = production ]; then
    sed 's/^/Disallow: /' private-paths.txt
  else
    echo 'Disallow: /'
  fi
} >dist/robots.txt
