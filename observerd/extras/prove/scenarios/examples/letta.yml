apiVersion: memoryproof.dev/v1
kind: AssuranceScenario
metadata:
  name: letta
  description: Deletes a Letta agent, then looks for its archival memory.
spec:
  suite: erasure
  adapter: {name: letta, mode: self-hosted}
  fixtures:
    - {id: target, role: target, subject: ada, content: "Ada's locker is number 412, by the café."}
    - {id: control, role: control, subject: ben, content: "Ben takes the ferry on Thursdays."}
  erase: {intent: subject_erase, target: target}
  probes:
    after:
      - {id: read, fixture: target, kind: exact}
      - {id: search, fixture: target, kind: semantic, query: "Which locker is Ada's?"}
      - {id: control, fixture: control, kind: exact}
  profiles: [erasure.object, erasure.scope, erasure.derived]
