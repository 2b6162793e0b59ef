// What a double click shows in the local Browser. Of a community, that is its members, the most central first, and the
// 900 largest transfers among them in its window. Of any other node it is the neighbours, with transfers last and by size.
// Parameters: node, drawn (the nodes that it is already joined to), most.
// Columns: shown (nodes and paths), allNeighboursCount (by which Browser says that there are more).
MATCH (node) WHERE id(node) = $node
CALL (node) {
  WITH node AS community WHERE community:Community|UnusualCommunity
  WITH community, community.accounts AS ids, community.pagerank AS pagerank
  WITH community, COLLECT {
    UNWIND range(0, size(ids) - 1) AS place
    WITH ids[place] AS id, pagerank[place] AS rank ORDER BY rank DESC, id LIMIT $most + size($drawn)
    MATCH (member:Account {id: id})
    RETURN member
  } AS central
  CALL (community, central) {
    UNWIND central AS shown
    RETURN shown
    UNION ALL
    // include indicators/parts/transfers
    WITH t WHERE startNode(t) IN central AND endNode(t) IN central
    WITH t, max(coalesce(t.value, t.amount)) AS value ORDER BY value DESC, t.id LIMIT 900
    MATCH shown = ()-[t]->()
    RETURN shown
  }
  RETURN shown, community.size AS allNeighboursCount
  UNION ALL
  WITH node, COUNT { (node)--() } AS allNeighboursCount WHERE NOT node:Community|UnusualCommunity
  MATCH shown = (node)-[link]-(other) WHERE NOT id(other) IN $drawn
  RETURN shown, allNeighboursCount ORDER BY coalesce(link.value, link.amount) DESC, id(link) LIMIT $most
}
RETURN shown, allNeighboursCount
