version: v2
modules:
  - path: .
    excludes:
      - examples
lint:
  use:
    - STANDARD
    - COMMENTS
breaking:
  use:
    - FILE
