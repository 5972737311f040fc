-- Sets formulas so that they wrap on a narrow screen, numbers them, and links the paper's numbers.

-- Where each of the paper's equations is stated.
local PAGES = {
  "mixture/01_model", "moments/00_equations", "moments/00_equations", "moments/00_equations",
  "moments/00_equations", "decompositions/10_aoadmm", "moments/07_triples", "moments/07_triples",
}
local BREAK_BEFORE = { "=", "+", "-", "\\le", "\\ge", "\\approx", "\\propto" }
local OPENS, CLOSES = { "{", "(", "[", "\\{", "\\langle", "\\lVert", "\\left", "\\begin" },
  { "}", ")", "]", "\\}", "\\rangle", "\\rVert", "\\right", "\\end" }

local function among(token, list)
  return pandoc.List(list):includes(token)
end

-- MathML without its TeX annotation, which the search index would show.
local function mathml(tex, style)
  local document = pandoc.Pandoc(pandoc.Plain(pandoc.Math(style, tex)))
  local html = pandoc.write(document, "html", { html_math_method = "mathml", wrap_text = "none" })
  return pandoc.RawInline("html", (html:gsub("<annotation.-</annotation>", ""):gsub("%s+$", "")))
end

-- Browsers never break a formula. So cut it into statements at each \quad or \qquad, and cut those into
-- terms before each sign that stands outside all brackets.
local function statements(tex)
  local found, terms, depth, at = {}, { "" }, 0, 1
  while at <= #tex do
    local token = tex:match("^\\%a+", at) or tex:match("^\\?.", at)
    at = at + #token
    depth = depth + (among(token, OPENS) and 1 or among(token, CLOSES) and -1 or 0)
    if depth == 0 and (token == "\\qquad" or token == "\\quad") then
      table.insert(found, terms)
      terms = { "" }
    elseif depth == 0 and among(token, BREAK_BEFORE) and terms[#terms]:match("[^%s%^_=]%s*$") then
      table.insert(terms, "{}" .. token)
    else
      terms[#terms] = terms[#terms] .. token
    end
  end
  table.insert(found, terms)
  return found
end

local function set_formula(formula)
  -- A bare \| would be spaced as "is parallel to". One after \left, \big and the like is kept.
  local tex = formula.text:gsub("(\\?%a*)\\|", function(before)
    local sized = before == "\\left" or before == "\\right" or before:match("^\\[Bb]ig")
    return not sized and before .. "\\mathord{‖}"
  end)
  if formula.mathtype ~= "DisplayMath" then
    local terms = #tex > 40 and not tex:find("quad") and statements(tex)[1] or { tex }
    return pandoc.List(terms):map(function(term) return mathml(term, "InlineMath") end)
  end
  -- Pandoc's MathML drops \tag{4}, and Quarto writes its own numbers into the formula as \qquad(iv).
  local tag = tex:match("\\tag{(.-)}")
  local number = tag or tex:match("\\qquad%((%l+)%)$")
  local body = pandoc.List()
  for _, terms in ipairs(statements(tex:gsub("\\tag{.-}", ""):gsub("\\qquad%(%l+%)$", ""))) do
    local set = pandoc.List(terms):map(function(term) return mathml(term, "DisplayMath") end)
    body:insert(pandoc.Span(set, { class = "statement" }))
  end
  local parts = { pandoc.Span(body, { class = "formula" }) }
  if number then
    table.insert(parts, pandoc.Span("(" .. number .. ")", { class = "equation-number" }))
  end
  return pandoc.Span(parts, { id = tag and "equation-" .. tag, class = "equation" })
end

-- In prose, a number from (1) to (8) is always an equation of the paper.
local function link_number(word)
  local number, rest = word.text:match("^%(([1-8])%)(%p*)$")
  if number then
    local page = (quarto.project.offset or ".") .. "/" .. PAGES[tonumber(number)]
    local link = pandoc.Link("(" .. number .. ")", page .. ".html#equation-" .. number)
    return { link, pandoc.Str(rest) }, false
  end
end

-- Refer to a page's own equation as it is labelled: "equation (iv)". No link goes inside another.
local function keep_link(link)
  if link.target:match("^#eq%-") then
    link.content = pandoc.utils.stringify(link.content):gsub("%f[%a][ivxl]+$", "(%0)")
  end
  return link, false
end

function Pandoc(document)
  if quarto.doc.is_format("html") then
    document.blocks = document.blocks
      :walk({ traverse = "topdown", Str = link_number, Link = keep_link, Header = function(h) return h, false end })
      :walk({ Math = set_formula })
    return document
  end
end
