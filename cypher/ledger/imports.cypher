// Every import, oldest first. Columns: import (its properties).
MATCH (i:Import)
RETURN properties(i) AS import
ORDER BY i.id
