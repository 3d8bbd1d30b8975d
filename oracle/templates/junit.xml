<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="tierdiff on {{ summary.engine }}" tests="{{ cases.len() + 1 }}" failures="{{ failures }}" errors="{% if trouble.is_some() %}1{% else %}0{% endif %}" skipped="{{ cases.len() - failures }}" time="{{ summary.seconds }}">
    <testcase classname="tierdiff" name="tiers were compared" time="{{ summary.seconds }}">
      {%- if let Some(trouble) = trouble %}<error message="{{ trouble }}"/>{% endif -%}
    </testcase>
    {%- for (entry, report) in cases %}
    <testcase classname="tierdiff" name="{{ entry.id }}">
      {%- if entry.is_new() %}
      <failure type="{{ entry.kind }}" message="{{ entry.kind }} in {{ entry.tier }}, count {{ entry.count }}">{{ report }}</failure>
      {%- else if let Some(reason) = entry.known %}
      <skipped message="known: {{ reason }}"/>
      {%- else %}
      <skipped message="allowed by the standard"/>
      {%- endif %}
    </testcase>
    {%- endfor %}
  </testsuite>
</testsuites>
