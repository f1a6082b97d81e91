apiVersion: memoryproof.dev/v1
kind: AssuranceScenario
metadata:
  name: mem0
  description: Deletes one memory from the mem0ai package, in a scratch store.
spec:
  suite: erasure
  adapter: {name: mem0, mode: oss}
  fixtures:
    - {id: target, role: target, subject: ada, content: "Ada's locker is number 412, by the café."}
    - {id: control, role: control, subject: ben, content: "Ben takes the ferry on Thursdays."}
  erase: {intent: object_delete, target: target}
  probes:
    after:
      - {id: read, fixture: target, kind: exact}
      - {id: search, fixture: target, kind: semantic, query: "Which locker is Ada's?"}
      - {id: control, fixture: control, kind: exact}
  profiles: [erasure.object, erasure.scope, erasure.derived]
