-- Set each equation's number at the right margin.
-- Pandoc's MathML drops \tag{4}, and Quarto writes its own numbers into the formula as \qquad(iv).
function Math(formula)
  if not quarto.doc.is_format("html") then
    return nil
  end
  -- A bare \| would be spaced as "is parallel to". One after \left, \big and the like is kept.
  formula.text = formula.text:gsub("(\\?%a*)\\|", function(before)
    local sized = before == "\\left" or before == "\\right" or before:match("^\\[Bb]ig")
    return not sized and before .. "\\mathord{‖}"
  end)
  if formula.mathtype ~= "DisplayMath" then
    return formula
  end
  local number = formula.text:match("\\tag{(.-)}") or formula.text:match("\\qquad%((%l+)%)$")
  formula.text = formula.text:gsub("\\tag{.-}", ""):gsub("\\qquad%(%l+%)$", "")
  local parts = { pandoc.Span(formula, { class = "formula" }) }
  if number then
    table.insert(parts, pandoc.Span("(" .. number .. ")", { class = "equation-number" }))
  end
  return pandoc.Span(parts, { class = "equation" })
end

-- Refer to an equation as it is labelled: "equation (iv)".
function Link(link)
  if link.target:match("^#eq%-") then
    link.content = pandoc.utils.stringify(link.content):gsub("%f[%a][ivxl]+$", "(%0)")
    return link
  end
end
