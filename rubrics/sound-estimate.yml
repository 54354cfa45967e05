# It grades the reasoning, not the number: a panel that stays divided and says so can pass.
rubric:
  id: sound-estimate
  name: Sound estimate
  criteria:
    answer:
      weight: 0.30
      scale: 1-5
      description: It puts a number on what was asked.
      checks:
        - Does the work answer the question that was asked?
        - Does the work give a number with its unit, or a probability?
    reasons:
      weight: 0.25
      scale: 1-5
      description: The number rests on the facts of this case.
      checks:
        - Does the work give a reason for its number?
        - Does the work use a specific fact from the question or files?
    dissent:
      weight: 0.25
      scale: 1-5
      description: It shows how far the estimates differ, and why.
      checks:
        - Does the work give the range of the estimates?
        - Does the work give a specific reason why the true figure could be higher or lower?
    uncertainty:
      weight: 0.20
      scale: 1-5
      description: It is honest about what is not known.
      checks:
        - Does the work name a specific fact that is still unknown?
        - Does the work say what would change the estimate?
    accuracy:
      weight: 0
      required: true
      description: It states nothing false, and draws nothing false from what is true.
      checks:
        - Does the work use its facts and figures correctly?
  thresholds:
    accept: 4.0
    reject: 2.5
