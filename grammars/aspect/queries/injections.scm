((code) @injection.content
  (#set! injection.language "promela"))
