# What `committee evaluate` runs. Nobody debates: the work is given, and goes straight to its grade.
protocol: evaluate
purpose: Grades a document that someone already wrote
max_revisions: 0
roles: {}
inputs:
  work: {type: text, about: The document's text}
steps:
  - {stop: graded, deliverable: work}
