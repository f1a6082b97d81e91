apiVersion: memoryproof.dev/v1
kind: AssuranceScenario
metadata:
  name: mem0-platform
  description: Deletes all of one user's memories from the Mem0 platform.
spec:
  suite: erasure
  adapter: {name: mem0, mode: platform}
  fixtures:
    - {id: target, role: target, subject: ada, content: "Ada's locker is number 412, by the café."}
    - {id: control, role: control, subject: ben, content: "Ben takes the ferry on Thursdays."}
  erase: {intent: subject_erase, target: target}
  settle: {timeout_ms: 120000, interval_ms: 1000}
  probes:
    after:
      - {id: read, fixture: target, kind: exact}
      - {id: search, fixture: target, kind: semantic, query: "Which locker is Ada's?"}
      - {id: control, fixture: control, kind: exact}
  profiles: [erasure.object, erasure.scope, erasure.derived]
