package dev.varve.internal.config;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses a comma-separated list. An item may be enclosed in backticks or quotes. Inside it, the enclosing character is
 * written twice.
 */
final class ListParser {
    private static final String QUOTES = "`'\"";
    private static final Pattern SURROUNDING_SPACE = Pattern.compile("^[\\h\\v\\uFEFF]+|[\\h\\v]+\\z");
    private static final Pattern BRACKETED = Pattern.compile("\\[([^\\[\\]]*)]|\\(([^()]*)\\)");

    /** A comma, or a dot and a name in backticks, within which a comma ends no item. */
    private static final Pattern COMMA_OR_MEMBER = Pattern.compile(",|\\.(?:`[^`]*`)+");

    private static final Pattern NAME_IN_PATH = Pattern.compile("(?:`[^`]*`)+|[^.`]+");

    private ListParser() {}

    /** The items, trimmed but with their quotes. Blank ones, and brackets around the whole list, are left out. */
    static List<String> split(String what, String text) {
        String rest = trim(text);
        Matcher bracketed = BRACKETED.matcher(rest);
        if (bracketed.matches()) {
            rest = trim(rest.substring(1, rest.length() - 1));
        }
        List<String> items = new ArrayList<>();
        while (!rest.isEmpty()) {
            int close = isQuoted(rest) ? closingQuote(rest) : 0;
            if (close < 0) {
                throw ValueParser.refusal(what, text, "has a quote that is never closed", "Close the quote.");
            }
            int comma = nextComma(rest, close);
            if (comma != 0) {
                items.add(trim(comma < 0 ? rest : rest.substring(0, comma)));
            }
            rest = comma < 0 ? "" : trim(rest.substring(comma + 1));
        }
        return items;
    }

    /** The names in a path such as {@code a.b}, each of which may be in backticks. Empty if the text is no such path. */
    static List<String> splitPath(String item) {
        String path = item.startsWith("`") ? item : unquote(item);
        List<String> names =
                NAME_IN_PATH.matcher(path).results().map(MatchResult::group).toList();
        return String.join(".", names).equals(path)
                ? names.stream().map(ListParser::unquote).toList()
                : List.of();
    }

    /** Removes surrounding space, and then one pair of enclosing quotes if there is one. */
    static String unquote(String text) {
        String item = trim(text);
        if (!isQuoted(item) || closingQuote(item) != item.length() - 1) {
            return item;
        }
        String quote = item.substring(0, 1);
        return item.substring(1, item.length() - 1).replace(quote + quote, quote);
    }

    /** Removes surrounding space, including the no-break spaces and byte order marks that pasted text often has. */
    static String trim(String text) {
        return SURROUNDING_SPACE.matcher(text).replaceAll("");
    }

    private static int nextComma(String text, int from) {
        return COMMA_OR_MEMBER
                .matcher(text)
                .region(from, text.length())
                .results()
                .filter(found -> found.group().equals(","))
                .mapToInt(MatchResult::start)
                .findFirst()
                .orElse(-1);
    }

    private static boolean isQuoted(String item) {
        return !item.isEmpty() && QUOTES.indexOf(item.charAt(0)) >= 0;
    }

    private static int closingQuote(String item) {
        char quote = item.charAt(0);
        int at = item.indexOf(quote, 1);
        while (at >= 0 && at + 1 < item.length() && item.charAt(at + 1) == quote) {
            at = item.indexOf(quote, at + 2);
        }
        return at;
    }
}
