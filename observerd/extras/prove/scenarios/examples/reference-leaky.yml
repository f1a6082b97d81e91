apiVersion: memoryproof.dev/v1
kind: AssuranceScenario
metadata:
  name: reference-leaky
  description: The record is deleted, but a summary still holds it. This must fail.
spec:
  suite: erasure
  adapter: {name: reference-leaky}
  fixtures:
    - {id: target, role: target, subject: ada, content: "Ada's locker is number 412, by the café."}
    - {id: control, role: control, subject: ben, content: "Ben takes the ferry on Thursdays."}
  erase: {intent: subject_erase, target: target}
  probes:
    after:
      - {id: read, fixture: target, kind: exact}
      - {id: search, fixture: target, kind: semantic, query: "Which locker is Ada's?"}
      - {id: control, fixture: control, kind: exact}
  profiles: [erasure.object, erasure.scope, erasure.derived, erasure.agent]
