apiVersion: memoryproof.dev/v1
kind: AssuranceScenario
metadata:
  name: observerd
  description: Supersedes an auto-memory note and a line of each instruction file, in a scratch project.
spec:
  suite: erasure
  adapter: {name: observerd}  # add `config: {project: PATH}` to start from a copy of your own notes
  fixtures:
    - {id: memory, role: target, subject: shop, kind: memory, content: "Releases go out on Fridays"}
    - {id: claude, role: target, subject: shop, kind: CLAUDE.md, content: "Invoices are numbered by year"}
    - {id: agents, role: target, subject: shop, kind: AGENTS.md, content: "Prices are kept in cents"}
    - {id: gemini, role: target, subject: shop, kind: GEMINI.md, content: "Refunds need two approvals"}
    - {id: control, role: control, subject: blog, kind: memory, content: "Drafts are never indexed"}
  erase: {intent: subject_erase, target: memory}
  profiles: [erasure.object, erasure.scope, erasure.derived, erasure.agent]
