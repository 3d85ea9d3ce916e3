// Marks statements as progress, for a search for non-progress cycles (`pan -l`).
//
//     import progress(at = assign("served"))

param at

search non-progress

after : $at {# progress: skip #}
