"""The words that label a row worked out from others. DuckDB and Python both read these patterns."""

_TOTAL = (
    r"(?:grand |sub[- ]?|sous[- ])?(?:totals?|totale|totaal|totalt|totaux)|sum|summa|suma|"
    r"(?:zwischen|gesamt)?summe|(?:ins)?gesamt|gesamtergebnis|total général|razem|celkem|"
    r"итого|всего|合计|总计|小计|合計|小計|합계"
)
_STATISTIC = r"average|avg|mean|median|minimum|maximum|count|durchschnitt|mittelwert|moyenne"

ONLY_TOTAL = rf"(?i)^(?:{_TOTAL})\W*$"
ONLY_STATISTIC = rf"(?i)^(?:{_STATISTIC})\W*$"
TOTAL_LABEL = (
    rf"(?i)^(?:{_TOTAL}|all|overall|both sexes|average|avg|mean)(?:$|[ :(,*])"
    rf"|[ (](?:{_TOTAL})[:)]?$"
)
ADJUSTMENT = (
    rf"(?i)\b(?:{_STATISTIC}|max|min|vat|tax|gst|mwst|ust|tva|iva|btw|shipping|delivery|freight"
    r"|postage|discount|tip|deposit|paid|due|balance|netto|brutto|rounding)\b"
)
