# Groups tend to discuss what everyone already knows. Here the rest is on the table before a vote.
protocol: pool-facts
purpose: Each member discloses what only it knows and doubts the front-runner, and then all vote
rubric: none
roles:
  members: 2..9
  clerk: {brief: You set the ballot and take no side.}

steps:
  - id: framing
    when: not options and question | forms != ['yes_or_no']
    ask: clerk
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
  - id: straw_poll
    ask: members
    sees: [question, files, options]
    prompt: Answer from the facts. {{ question | gist }}
    returns: {correct_answer: choice}
  - {id: front_runner, compute: tally, quiet: true, with: {votes: straw_poll, options: options}}
  - id: disclosures
    ask: members
    sees: [question, files, options, front_runner]
    prompt: >-
      Give each fact that only you know, whichever answer it helps, and one reason to doubt
      {% if front_runner.winner %}"{{ front_runner.winner }}"{% else %}your own answer{% endif %}.
    lead_in: {doubt: "That answer could be wrong, because"}
    returns:
      facts: [one of card.knows, 1..12]
      doubt: sentence
  - id: positions
    title: Votes
    ask: members
    sees: [question, files, options, disclosures]
    # Repeated here, the facts are not lost among the doubts.
    prompt: >-
      {% if disclosures | map(attribute='facts') | flatten %}The facts:
      {{ disclosures | map(attribute='facts') | flatten | unique | join(' ') }} {% endif %}Answer from the facts.
      {{ question | gist }}
    lead_in: "I vote <choice>, because"
    returns: {correct_answer: choice, reason: sentence, confidence: 0.0..1.0}
  - id: count
    compute: tally
    with: {votes: positions, options: options, before: straw_poll}
  - stop: decided

output:
  deliverable: positions
  decision: count
  deliberation:
    recommendation: positions | selectattr('choice', 'eq', count.winner) | map(attribute='reason') | first
