# A baseline for committee batch --compare. Its one seat is dealt every private fact.
protocol: solo
purpose: One answer from one call, with all the facts
rubric: none
roles:
  adviser: {brief: You answer from the facts that you are given.}

steps:
  - {use: framing, with: {role: adviser}}
  - id: answer
    ask: adviser
    sees: [question, files, options]
    temperature: 0
    # As in pool-facts: a small model answers better with the facts beside the question.
    prompt: >-
      {% if card.knows %}The facts: {{ card.knows | join(' ') }} {% endif %}Answer from the facts.
      {{ question | gist }}
    lead_in: "I vote <choice>, because"
    returns: {correct_answer: choice, reason: 2 sentences, confidence: 0.0..1.0}
  - {id: count, compute: tally, quiet: true, with: {votes: answer, options: options}}
  - stop: decided

output:
  deliverable: answer
  decision: count
  deliberation: {recommendation: answer.reason, confidence: answer.confidence}
