# The API's types, for the type checker and editors. The bundle takes no code from them.
version: v2
clean: true
plugins:
  - local: protoc-gen-es
    out: clients/dashboard/generated
    opt: [target=dts, json_types=true]
