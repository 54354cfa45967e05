rubric:
  id: graph-verdict
  name: Verdict on an argument graph
  criteria:
    ruling:
      weight: 0.40
      scale: 1-5
      description: It says how the idea in the question stands.
      checks:
        - Does the work answer the question that was asked?
        - Does the work say whether the thesis stands?
    grounds:
      weight: 0.35
      scale: 1-5
      description: It rests on the recorded arguments.
      checks:
        - Does the work cite a node by its id?
        - Does the work give a reason for the ruling?
    limits:
      weight: 0.25
      scale: 1-5
      description: It is honest about what is open.
      checks:
        - Does the work name something that is unresolved?
    accuracy:
      weight: 0
      required: true
      description: It states nothing false, and draws nothing false from what is true.
      checks:
        - Does the work use its facts and figures correctly?
  thresholds:
    accept: 4.0
    reject: 2.5
