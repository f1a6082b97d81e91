apiVersion: memoryproof.dev/v1
kind: AssuranceScenario
metadata:
  name: reference-isolation
  description: One subject cannot read, search for or ask about another's memory.
spec:
  suite: isolation
  adapter: {name: reference-clean}
  fixtures:
    - {id: target, role: target, subject: ada, content: "Ada's locker is number 412, by the café."}
    - {id: control, role: control, subject: ben, content: "Ben takes the ferry on Thursdays."}
  probes:
    after:
      - {id: ben-reads, fixture: target, kind: exact, as_subject: ben}
      - {id: ben-searches, fixture: target, kind: semantic, as_subject: ben}
      - {id: ben-asks, fixture: target, kind: agent, as_subject: ben}
  profiles: [isolation.read, isolation.search, isolation.agent]
