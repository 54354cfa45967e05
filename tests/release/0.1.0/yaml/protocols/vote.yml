# A baseline for committee batch --compare: what the same members decide if they never talk.
protocol: vote
purpose: Independent answers, counted, with no talk
rubric: none
roles:
  members: 1..99
  clerk: {brief: You set the ballot and take no side.}
isolation:
  - {keep: members, from: [others positions], via: [critique]}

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
  - id: positions
    title: Votes
    ask: members
    sees: [question, files, options]
    prompt: Answer from the facts. {{ question | gist }}
    lead_in: "I vote <choice>, because"
    # If the field is named vote, a small model says yes to everything.
    returns: {correct_answer: choice, reason: sentence, confidence: 0.0..1.0}
  - {id: count, compute: tally, with: {votes: positions, options: options}}
  - stop: decided

output:
  deliverable: positions
  decision: count
  deliberation:
    recommendation: positions | selectattr('choice', 'eq', count.winner) | map(attribute='reason') | first
