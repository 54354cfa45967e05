# A baseline for committee batch --compare. Its one seat is dealt every private fact.
protocol: solo
purpose: One answer from one call, with all the facts
rubric: none
roles:
  adviser: {brief: You answer from the facts that you are given.}

steps:
  - id: framing
    when: not options and question | forms != ['yes_or_no']
    ask: adviser
    sees: [question, files]
    temperature: 0
    prompt: >-
      List all the alternatives for "{{ question | gist }}", in a few words each. Leave out none that it names.
      {% if question | forms != ['open'] %}If it can be answered yes or no, list just those two.{% endif %}
    returns: {form: one of question | forms, options: [phrase, 2..4]}
    check:
      - that: question | forms != ['open'] or reply.options | map('lower') | reject('in', ['yes', 'no']) | unique | length > 1
        else: The question cannot be answered yes or no. Name the real alternatives.
  - id: ballot
    into: options
    compute: ballot
    quiet: true
    with: {options: "options or (framing.options if framing.form == 'open')"}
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
