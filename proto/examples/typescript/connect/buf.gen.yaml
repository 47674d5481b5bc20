version: v2
plugins:
  - local: protoc-gen-es
    out: generated/connect
    opt: [target=ts, import_extension=js]
