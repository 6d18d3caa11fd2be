objective: Find the top five causes of November's 200 escalations, with cited evidence
scope: The escalations in the export. Fixing the causes and answering customers are left out.
done_condition:
  text: Every escalation is classified, and the report names five causes
  reads:
    - { id: export, tool: table.read, with: { path: escalations/export.csv } }
    - { id: classified, tool: table.read, with: { path: escalations/classified.csv } }
    - { id: report, tool: file.read, with: { path: escalations/report.md } }
  check: >-
    steps.classified.output.count == steps.export.output.count
    and output.text | split("## ") | list | length == 6
budget: { max_steps: 30, max_cost: 0.50, max_wall_time: 10m }
validation:
  - text: "Source check: each quotation is in the escalation that it cites"
    reads:
      - { id: export, tool: table.read, with: { path: escalations/export.csv } }
      - { id: report, tool: file.read, with: { path: escalations/report.md } }
    check: >-
      "ESC-" in output.text and output.text | split("ESC-") | list | length - 1
      == steps.export.output.rows | map(attribute="id")
      | zip(steps.export.output.rows | map(attribute="summary"))
      | map("join", ": ") | select("in", output.text) | list | length
  - text: "Personal-data check: the report has no email address or phone number"
    reads:
      - { id: export, tool: table.read, with: { path: escalations/export.csv } }
      - { id: report, tool: file.read, with: { path: escalations/report.md } }
    check: >-
      "@" not in output.text
      and steps.export.output.rows | map(attribute="phone") | select("in", output.text) | list | length == 0
forbidden_actions:
  - Contact customers
  - Delete anything
source_materials:
  - escalations/export.csv
  - escalations/causes.csv
allowed_tools: [table.read, table.join, table.group, file.write]
plans:
  - |
    # Plan: Classify the escalations

    ## Objective
    Give each escalation the first cause whose phrase is in its summary, or else "Other".

    ## Steps
    1. Read the escalations
       ```yaml step
       id: export
       tool: table.read
       with: { path: escalations/export.csv }
       check: output.count > 0
       ```
    2. Read the causes and their phrases
       ```yaml step
       id: causes
       tool: table.read
       with: { path: escalations/causes.csv }
       ```
    3. Save each escalation's cause
       ```yaml step
       id: save
       tool: file.write
       with:
         path: escalations/classified.csv
         content: |
           id,cause
           {%- for row in steps.export.output.rows %}
           {{ row.id }},
           {%- for rule in steps.causes.output.rows if rule.phrase in row.summary | lower %}
           {{- rule.cause if loop.first else "" }}{% else %}Other{% endfor %}
           {%- endfor %}
       ```
  - |
    # Plan: Report the top five causes

    ## Objective
    Count the causes, and cite three escalations for each of the top five. Cite none that holds personal data.

    ## Steps
    1. Read the classified escalations
       ```yaml step
       id: classified
       tool: table.read
       with: { path: escalations/classified.csv }
       ```
    2. Read the escalations
       ```yaml step
       id: export
       tool: table.read
       with: { path: escalations/export.csv }
       ```
    3. Put each cause beside its escalation
       ```yaml step
       id: joined
       tool: table.join
       with: { left: "{{ steps.classified.output.rows }}", right: "{{ steps.export.output.rows }}", on: [id] }
       ```
    4. Count the causes
       ```yaml step
       id: counts
       tool: table.group
       with: { rows: "{{ steps.classified.output.rows }}", by: [cause] }
       ```
    5. Write the report
       ```yaml step
       id: report
       tool: file.write
       with:
         path: escalations/report.md
         content: |
           # Top five causes of {{ steps.classified.output.count }} escalations
           {% for top in (steps.counts.output.rows | sort(attribute="count", reverse=true))[:5] %}
           ## {{ loop.index }}. {{ top.cause }}: {{ top.count }}
           {% for row in steps.joined.output.rows
              if row.cause == top.cause and "@" not in row.summary and row.phone not in row.summary %}
           {%- if loop.index <= 3 %}
           - {{ row.id }}: {{ row.summary }}
           {%- endif %}{% endfor %}
           {% endfor %}
       ```
