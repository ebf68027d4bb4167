# Completion for fish.
function __heapwright_offers
    set -l typed (commandline --current-token --cut-at-cursor)
    heapwright --complete (commandline --current-process --tokenize --cut-at-cursor)[2..] "$typed"
end
complete --command heapwright --arguments '(__heapwright_offers)'
