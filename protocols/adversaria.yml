# An argument graph judged by grounded semantics, after Damion Rashford's Adversaria.
protocol: adversaria
purpose: Advocate and adversary build an argument graph, and code works out what survives
committee: tribunal
rubric: graph-verdict
inputs:
  phase:
    type: devils-advocate | steelman | crucible | verdict | appeal
    default: devils-advocate
    about: One phase on the stored graph, or the first three together.
  topic: {type: text, about: The name under which the graph is stored. The default is the question.}
  grounds: {type: text, about: Why you appeal.}
  graph: {recall: graph, key: (topic or question) | lower | trim}
  traditions:
    type: data
    about: The ways of arguing that the seats draw on by name.
    default:
      socratic-questioning: Ask what a claim's words mean, until it meets a case that it cannot cover.
      scholastic-disputation: State the best objections first, then answer each by a distinction.
      talmudic-study: Read the rival's view so closely that you could defend it, and keep it on record.
      devils-advocate: Demand proof of each merit that everyone has taken for granted.
      second-panel: Have a ruling examined by people who had no part in it.
      falsification: Name the observation that would refute the claim, and look for it.
      pre-mortem: Suppose that the plan has failed, and tell how that happened.
      authentic-dissent: Raise only the objections that you really hold.
      nyaya-inference: Give the claim, its reason and an example where that reason is known to hold.
      red-teaming: Take the part of whoever gains from the plan's failure.
requires:
  - that: graph.nodes or phase in ['devils-advocate', 'steelman']
    else: There is no graph on this topic yet. Build one with --set phase=steelman, or name another with --set topic=NAME.
  - that: grounds or phase != 'appeal'
    else: An appeal needs grounds. Give them with --set grounds="...".
roles:
  advocate: 1
  adversary: 1
  judge: 1
  appeal_panel: 1..3
  president: {among: appeal_panel}
isolation:
  - {keep: appeal, from: [others appeal]}

steps:
  - id: case_for
    when: phase in ['devils-advocate', 'steelman']
    sees: &papers [question, files, options, lessons, traditions, grounds, graph]
    steps:
      - id: theses
        when: not graph.nodes
        ask: advocate
        prompt: State the idea{% if options %}, which is the first option,{% endif %} as one plain claim. Then state its complete opposite.
        returns: {nodes: [{text: text}, "each ['the idea', 'its opposite']"]}
      - {id: founded, when: theses, into: graph, compute: grounded, quiet: true, with: {graph: graph, moves: theses}}
      - id: steelman
        ask: advocate
        tools: all
        max_lookups: 8
        prompt: >-
          Build the strongest case for {{ graph.nodes[0].id }}: "{{ graph.nodes[0].text }}" Give its
          real grounds, and own up to what it assumes. Each node makes one point that can stand or
          fall alone, with the evidence or the working for it. A weak node only gives the adversary a
          target, and a flaw that you hide will be found.
        lead_in: {nodes.text: A reason for it is that, lesson: &next_time "Next time, I should"}
        returns:
          nodes:
            - &ground
              target: one of graph.cases[0].nodes | reject('in', graph.nodes | rejectattr('by', 'eq', me) | map(attribute='id'))
              type: claim | evidence | assumption | precedent
              tradition: &tradition one of traditions | keys
              text: text
            - 2..8
          lesson: &lesson optional text -- a note to yourself for next time, if you have one
        small:
          prompt: >-
            Build the strongest case for {{ graph.nodes[0].id }}: "{{ graph.nodes[0].text }}" Give its
            real grounds, each a different one, and own up to what it assumes.
      - {id: built, into: graph, compute: grounded, quiet: true, with: {graph: graph, moves: steelman}}
      - id: opposite
        title: The opposite case
        when: graph.cases[1]
        ask: advocate
        tools: all
        prompt: >-
          Now argue the opposite with equal force, one point and its evidence to a node:
          "{{ (graph.nodes | selectattr('id', 'eq', graph.cases[1].root) | first).text }}"
        lead_in: {nodes.text: A reason against the idea is that}
        returns: {nodes: [{<<: *ground, target: "one of graph.cases[1].root"}, 1..8]}
      - {id: balanced, into: graph, compute: grounded, quiet: true, with: {graph: graph, moves: opposite}}

  - id: appeal
    when: phase == 'appeal'
    ask: appeal_panel
    tools: all
    sees: *papers
    prompt: >-
      You had no part in this case. Weigh the grounds of appeal against the graph. You cannot
      overrule a label, but you can add the arguments that the record lacks, for either side.
    lead_in: {statement: The grounds of appeal, nodes.text: The record overlooks that}
    returns:
      statement: text
      nodes:
        - target: one of graph.labels | keys
          type: counter | weakness | mitigation | evidence | precedent
          tradition: *tradition
          text: text
        - 0..4
  - id: reopened
    when: appeal
    into: graph
    compute: grounded
    quiet: true
    with: {graph: graph, moves: "appeal | adding({'side': 'appeal'})"}

  # An unanswered attack wins, so each side answers the other until one has nothing to add.
  - id: contest
    when: phase != 'verdict'
    repeat: 2
    until: phase != 'devils-advocate' or not counters.nodes
    sees: *papers
    steps:
      - id: crucible
        when: phase != 'steelman'
        ask: adversary
        tools: all
        max_lookups: 8
        prompt: >-
          Attack what still stands in the case for "{{ graph.nodes[0].text }}", and above all any
          counter to your earlier attacks. An attack that goes unanswered defeats its target, so raise
          only objections that you believe are that serious, and aim each at the claim that it really
          breaks. Each node makes one point, with the evidence or the case that shows it. Add a link
          where one claim silently rests on another, since it then falls with it.
        lead_in: {nodes.text: The danger in this is that, lesson: *next_time}
        returns:
          nodes: &attacks
            - target: one of graph.cases[0].nodes | select('in', graph.labels | keys('IN', 'UNDECIDED') + [graph.nodes[0].id]) | reject('in', graph.nodes | selectattr('by', 'eq', me) | map(attribute='id'))
              type: weakness | counter
              relation: undermines | contradicts | if_fails
              tradition: *tradition
              text: text
            - 0..8
          links:
            - &link {source: &claim "one of graph.cases[0].nodes", relation: depends_on | supports, target: *claim}
            - 0..6
          lesson: *lesson
        check:
          - that: reply.nodes or graph.nodes | selectattr('by', 'eq', me)
            else: Nothing has been tested yet. Raise at least your most serious doubt.
        small:
          prompt: >-
            Attack what still stands in the case for "{{ graph.nodes[0].text }}", and above all any
            counter to your earlier attacks. Raise only objections that you believe. Add a link where
            one claim silently rests on another.
          # Given room for more links, a small model fills it with false ones.
          returns: {nodes: *attacks, links: [*link, 0..1], lesson: *lesson}
      - {id: attacked, when: crucible, into: graph, compute: grounded, quiet: true, with: {graph: graph, moves: crucible}}
      - id: counters
        title: Right of reply
        when: phase != 'crucible' and graph.nodes | rejectattr('by', 'in', advocate)
        ask: advocate
        tools: all
        max_lookups: 4
        prompt: >-
          Answer the attacks that still stand. A counter shows that one is wrong, and a mitigation
          makes it harmless. Give the evidence or the concrete measure. An attack that you leave alone
          defeats its target, but leave it if you have no honest answer.
        lead_in: {nodes.text: This can be answered by, conceded: I concede that}
        returns:
          nodes:
            - target: one of graph.nodes | selectattr('type', 'in', ['weakness', 'counter']) | rejectattr('by', 'eq', me) | map(attribute='id') | reject('in', graph.labels | keys('OUT'))
              type: counter | mitigation
              tradition: *tradition
              text: text
            - 0..8
          conceded: text -- what you could not answer, if anything
      - {id: defended, when: counters, into: graph, compute: grounded, quiet: true, with: {graph: graph, moves: counters}}
  - {id: standing, title: The graph, into: graph, compute: grounded, with: {graph: graph, moves: "[]"}}
  - stop: steelmanned
    when: phase == 'steelman'
    deliverable: []
    note: &unjudged Only one side has spoken in this run, so there is no verdict. For one, run with --set phase=verdict.
  - {stop: tested, when: phase == 'crucible', deliverable: [], note: *unjudged}

  - id: judgment
    title: Verdict
    when: phase != 'appeal'
    stage: SYNTHESIZE
    into: verdict
    ask: judge
    sees: *papers
    prompt: &explain >-
      The labels are computed and final: IN stands, OUT is defeated. The thesis,
      {{ graph.nodes[0].id }}, is {{ graph.labels[graph.nodes[0].id] }}{% if graph.nodes[0].id in graph.untested %},
      but only by a move that the other side has had no turn to answer{% endif %}. Explain why. The
      summary's reader has not seen the graph, so use plain words there, with no id or label. Cite
      nodes by id in the findings. Keep what was never attacked apart from what was attacked and held. Say what that
      means for the person who must decide, and say so if a label rests on a thin argument.
    lead_in: &lead_in
      summary: "The claim {{ {'IN': 'stands', 'OUT': 'falls', 'UNDECIDED': 'is undecided'}[graph.labels[graph.nodes[0].id]] }} because"
      findings.meaning: For the decision, this means that
      opposite_case: "{% if graph.cases[1] %}On its own, the opposite case {{ {'IN': 'stands', 'OUT': 'falls', 'UNDECIDED': 'is undecided'}[graph.labels[graph.cases[1].root]] }} because{% endif %}"
      unresolved: What remains unresolved is
      lesson: *next_time
    returns: &verdict
      summary: text
      findings: [{node: one of graph.labels | keys, meaning: text}, 1..12]
      opposite_case: text
      unresolved: text
      lesson: *lesson
  - id: ruling
    title: Ruling on appeal
    when: phase == 'appeal'
    into: verdict
    ask: president
    sees: *papers
    prompt: *explain
    lead_in: *lead_in
    returns: *verdict
  - stop: untested
    when: graph.nodes[0].id in graph.untested
    note: >-
      That rests on a move that the other side has had no turn to answer. To test it, run again with
      --set phase=crucible or --set phase=steelman.
  - stop: survives
    when: graph.labels[graph.nodes[0].id] == 'IN'
    note: "{{ 'Every attack on it was answered.' if graph | crux else 'Nobody attacked the claim itself.' }}"
  - {stop: falls, when: "graph.labels[graph.nodes[0].id] == 'OUT'"}
  - stop: undecided

lead:
  The claim: claim
  The deciding argument: deciding_argument
  The attack that this answers: answered_attack
sections:
  What the arguments mean: findings
  The opposite case: opposite_case.explanation
  Unresolved: unresolved
  Argument graph: graph

output:
  headline: >-
    {{ 'For now, the' if not verdict or graph.nodes[0].id in graph.untested else 'The' }} claim
    {{ graph.nodes[0].text | headline({'IN': 'stands', 'OUT': 'falls', 'UNDECIDED': 'is undecided'}[graph.labels[graph.nodes[0].id]]) }}
  deliverable: verdict
  deliberation: {recommendation: verdict.summary}
  result:
    claim: graph.nodes[0].text
    deciding_argument: standing | crux | first
    answered_attack: (standing | crux)[1]
    findings: verdict.findings
    opposite_case: >-
      {'label': graph.labels[graph.cases[1].root], 'standing': graph.standings[graph.cases[1].root],
      'explanation': verdict.opposite_case} if graph.cases[1]
    unresolved: verdict.unresolved
    graph: graph
  remember:
    graph: graph
    lessons: >-
      (all.steelman + all.crucible + all.verdict) | selectattr('lesson') | reshape({'action': '{lesson}', 'for': '{by}'})
      | adding({'trigger': 'when arguing about ' ~ (topic or question)[:80], 'source': 'adversaria', 'evidence': question[:200]})
