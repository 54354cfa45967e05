purpose: Each member puts one hard question about another's opening statement

steps:
  - id: cross_examination
    title: Cross-examination
    ask: members
    per: card.challenges or [next]
    tools: all
    max_lookups: 2
    prompt: >-
      Cross-examine {{ target | name }}, even if you voted alike. Check their facts and sums against
      the material, and mention only those that are wrong. Then find the hidden assumption that their vote
      most depends on, show what follows if it fails, and put one hard question about it.
    lead_in: "{{ target | name }}, {{ card.lead_ins.challenge }}"
    small:
      prompt: >-
        Cross-examine {{ target | name }}. Find the assumption that their reason depends on, and
        put one hard question about it.
        {% if opening_statements | by(target) %}They said: "{{ (opening_statements | by(target)).statement }}"{% endif %}
      returns: {statement: 2 sentences}
