-- Real log lines, repeated ${copies} times. The view raw has the logs of the Nezha data set.
-- Each copy is eight hours after the one before, and has its own trace and span ids, also within the text.
SELECT ts, service, trace_id, message, attrs, parse_json(to_json(named_struct(
         'pod', attrs['pod'], 'node', attrs['node'], 'span', attrs['span'], 'size', length(message), 'text', message,
         'code', named_struct('logger', attrs['logger'], 'level', attrs['level'])))) AS body
FROM (
  SELECT timestamp_micros(bigint(TimeUnixNano) div 1000 + copy * 28800000000) AS ts,
         regexp_extract(PodName, '^(.*-service)', 1) AS service,
         new_trace AS trace_id,
         replace(replace(text, TraceID, new_trace), SpanID, new_span) AS message,
         map('pod', PodName, 'node', Node, 'span', new_span, 'level', regexp_extract(text, '^\\S+ (\\w+)', 1),
             'logger', regexp_extract(text, '^\\S+ \\w+ +(\\S+)', 1)) AS attrs
  FROM (SELECT *, md5(concat(TraceID, copy)) AS new_trace, left(md5(concat(SpanID, copy)), 16) AS new_span
        FROM (SELECT *, get_json_object(Log, '$.log') AS text FROM raw)
        CROSS JOIN (SELECT id AS copy FROM range(${copies})))
)
