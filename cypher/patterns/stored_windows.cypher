// Every window, whether readers see it or not, oldest first. Columns: window (its properties), current, copied.
MATCH (node:Window|UnusualWindow|NextWindow|OldWindow)
RETURN properties(node) AS window, node:Window|UnusualWindow AS current, node.copied AS copied
ORDER BY node.start, node.flows
