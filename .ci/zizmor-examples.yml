# The examples name refs, since readers choose their own pins.
rules:
  unpinned-uses:
    config:
      policies:
        "*": ref-pin
