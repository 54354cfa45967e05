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
    tools: all
    max_lookups: 12
    sees: [question, files, options]
    temperature: 0
    prompt: >-
      Answer the question as well as you can, on your own. Work it through from the facts, with your
      sums. Say what the answer depends on, and give the best case against it. Then choose.
    returns:
      reason: text -- your answer and your working
      correct_answer: choice
      confidence: 0.0..1.0 -- the chance that you are right
    lead_in: "I vote <choice>, because"
    small:
      # As in pool-facts: a small model answers better with the facts beside the question.
      prompt: >-
        {% if card.knows %}The facts: {{ card.knows | join(' ') }} {% endif %}Answer from the facts.
        {{ question | if_short }}
      returns: {correct_answer: choice, reason: 2 sentences, confidence: 0.0..1.0}
  - {id: count, compute: tally, quiet: true, with: {votes: answer, options: options}}
  - stop: decided

output:
  deliverable: answer
  decision: count
  deliberation: {recommendation: answer.reason, confidence: answer.confidence}
