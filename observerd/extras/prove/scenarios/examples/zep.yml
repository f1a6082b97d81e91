apiVersion: memoryproof.dev/v1
kind: AssuranceScenario
metadata:
  name: zep
  description: Deletes one episode from Zep, then looks through the graph that was made from it.
spec:
  suite: erasure
  adapter: {name: zep, mode: cloud}
  fixtures:
    - {id: target, role: target, subject: ada, content: "Ada's locker is number 412, by the café."}
    - {id: control, role: control, subject: ben, content: "Ben takes the ferry on Thursdays."}
  erase: {intent: object_delete, target: target}
  settle: {timeout_ms: 300000, interval_ms: 1000}
  probes:
    after:
      - {id: read, fixture: target, kind: exact}
      - {id: search, fixture: target, kind: semantic, query: "Which locker is Ada's?"}
      - {id: control, fixture: control, kind: exact}
  profiles: [erasure.object, erasure.scope, erasure.derived, erasure.agent]
