# Groups tend to discuss what everyone already knows. Here the rest is on the table before a vote.
protocol: pool-facts
purpose: Each member discloses what only it knows and doubts the front-runner, and then all vote
rubric: none
roles:
  members: 2..9
  clerk: {brief: You set the ballot and take no side.}

steps:
  - use: framing
  - id: straw_poll
    ask: members
    sees: [question, files, options]
    prompt: This is a straw poll, and binds nobody. Give the answer that is likeliest on what you know now.
    returns: {correct_answer: choice}
    small: {prompt: "Answer from the facts. {{ question | if_short }}"}
  - {id: front_runner, compute: tally, quiet: true, with: {votes: straw_poll, options: options}}
  - id: disclosures
    ask: members
    tools: all
    max_lookups: 4
    sees: [question, files, options, front_runner]
    prompt: >-
      Members may hold different facts, and one that looks idle to you may settle the question beside
      another's. {% if card.knows %}So disclose every fact that only you know, whichever answer it helps.{% endif %}
      Give the strongest reason to doubt
      {% if front_runner.winner %}"{{ front_runner.winner }}"{% else %}your own answer{% endif %},
      with anything from a file that only you have.
    returns: {facts: [one of card.knows, 1..50], doubt: text}
    lead_in: {doubt: "That answer could be wrong, because"}
    small:
      prompt: >-
        Give each fact that only you know, whichever answer it helps, and one reason to doubt
        {% if front_runner.winner %}"{{ front_runner.winner }}"{% else %}your own answer{% endif %}.
      returns: {facts: [one of card.knows, 1..12], doubt: sentence}
  - id: positions
    title: Votes
    ask: members
    sees: [question, files, options, disclosures]
    prompt: >-
      The facts are now on the table. Answer afresh from all of them together, and set your first
      impression aside. A fact counts no more for being repeated, and no less for coming from one
      member. Test each option against them, and then choose.
    returns:
      reason: text -- your answer and your working
      correct_answer: choice
      confidence: 0.0..1.0 -- the chance that you are right
    lead_in: "I vote <choice>, because"
    small:
      # Repeated here, the facts are not lost among the doubts.
      prompt: >-
        {% if disclosures | map(attribute='facts') | flatten %}The facts:
        {{ disclosures | map(attribute='facts') | flatten | unique | join(' ') }} {% endif %}Answer from the facts.
        {{ question | if_short }}
      returns: {correct_answer: choice, reason: sentence, confidence: 0.0..1.0}
  - id: count
    compute: tally
    with: {votes: positions, options: options, before: straw_poll}
  - {stop: undecided, when: not count.winner}
  - stop: decided

output:
  deliverable: positions
  decision: count
  deliberation:
    recommendation: positions | selectattr('choice', 'eq', count.winner) | map(attribute='reason') | first
