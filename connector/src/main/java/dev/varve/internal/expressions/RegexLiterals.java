package dev.varve.internal.expressions;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;

/**
 * Finds the literals that a string must contain for a Java regular expression to be found in it. If the expression has a
 * construct that this class does not know, it asks for nothing.
 */
public final class RegexLiterals {
    private static final int MAX_DEPTH = 50;
    private static final Pattern QUOTATION_OR_ESCAPE =
            Pattern.compile("\\\\Q(?<quoted>.*?)(?:\\\\E|\\z)|\\\\.", Pattern.DOTALL);
    private static final Pattern IGNORES_CASE = Pattern.compile("\\(\\?[a-zA-Z-]*i");

    private static final Pattern QUANTIFIER = Pattern.compile("(?:[*?+]|\\{\\d+(?:,\\d*)?})[?+]?");
    private static final Pattern AT_LEAST_ONCE = Pattern.compile("\\+|\\{0*[1-9]");
    private static final Pattern FLAGS = Pattern.compile("\\(\\?[idmsuU-]*\\)");
    private static final Pattern LOOKAROUND = Pattern.compile("\\(\\?<?[=!]");
    private static final Pattern GROUP = Pattern.compile("\\((?:\\?(?:[idmsuU-]*:|>|<\\w+>)|(?!\\?))");
    private static final Pattern ESCAPED_LITERAL = Pattern.compile("\\\\([^a-zA-Z0-9])");
    private static final Pattern LITERAL = Pattern.compile("([^\\\\\\[(){*?+.^$|])");

    /** An anchor, a class of characters or a control character. A class within a class is not understood. */
    private static final Pattern NOT_A_LITERAL = Pattern.compile(
            "[.^$]|\\\\[dDsSwWbBhHvVRAzZGXtnrfea]|\\\\[pP]\\{[^}]*}|\\[\\^?+(?:[^\\\\\\[\\]]|\\\\[^c])++]");

    private static final class NotUnderstood extends Exception {
        private static final long serialVersionUID = 1L;
    }

    private final String regex;
    private final boolean ignoreCase;
    private int position;
    private String lastGroup = "";

    private RegexLiterals(String regex, boolean ignoreCase) {
        this.regex = regex;
        this.ignoreCase = ignoreCase || IGNORES_CASE.matcher(regex).find();
    }

    /** {@code ignoreCase} says whether the string is put into lower or upper case before it is searched. */
    public static SearchQuery of(String regex, boolean ignoreCase) {
        try {
            // For an invalid expression Spark must still meet a row, and report the error.
            Pattern.compile(regex);
            return new RegexLiterals(withoutQuotations(regex), ignoreCase).alternatives(0);
        } catch (PatternSyntaxException | NotUnderstood e) {
            return SearchQuery.anything();
        }
    }

    /** Replaces each quotation with its characters, escaped one by one. */
    private static String withoutQuotations(String regex) {
        Matcher matcher = QUOTATION_OR_ESCAPE.matcher(regex);
        return matcher.replaceAll(match -> Matcher.quoteReplacement(
                matcher.group("quoted") == null
                        ? match.group()
                        : matcher.group("quoted")
                                .codePoints()
                                .mapToObj(each ->
                                        (Character.isLetterOrDigit(each) ? "" : "\\") + Character.toString(each))
                                .collect(Collectors.joining())));
    }

    private SearchQuery alternatives(int depth) throws NotUnderstood {
        if (depth > MAX_DEPTH) {
            throw new NotUnderstood();
        }
        List<SearchQuery> alternatives = new ArrayList<>(List.of(sequence(depth)));
        while (regex.startsWith("|", position)) {
            position++;
            alternatives.add(sequence(depth));
        }
        return SearchQuery.anyOf(alternatives);
    }

    private SearchQuery sequence(int depth) throws NotUnderstood {
        LiteralRuns runs = new LiteralRuns(ignoreCase, false);
        while (position < regex.length() && !regex.startsWith("|", position) && !regex.startsWith(")", position)) {
            if (skip(FLAGS)) {
                runs.gap();
            } else if (skip(LITERAL) || skip(ESCAPED_LITERAL)) {
                int literal = lastGroup.codePointAt(0);
                if (isRequired()) {
                    runs.add(literal);
                }
                if (skip(QUANTIFIER)) {
                    runs.gap();
                }
            } else {
                SearchQuery inside = groupOrClass(depth);
                runs.require(isRequired() ? inside : SearchQuery.anything());
                skip(QUANTIFIER);
            }
        }
        return runs.finish(false);
    }

    private SearchQuery groupOrClass(int depth) throws NotUnderstood {
        if (skip(NOT_A_LITERAL)) {
            return SearchQuery.anything();
        }
        boolean looksAround = skip(LOOKAROUND);
        if (!looksAround && !skip(GROUP)) {
            throw new NotUnderstood();
        }
        SearchQuery inside = alternatives(depth + 1);
        position++;
        return looksAround ? SearchQuery.anything() : inside;
    }

    /** Whether what has just been read must occur, given any quantifier after it. */
    private boolean isRequired() {
        return !rest(QUANTIFIER).lookingAt() || rest(AT_LEAST_ONCE).lookingAt();
    }

    /** Moves past a construct if it comes next, and keeps what its last group matched. */
    private boolean skip(Pattern construct) {
        Matcher matcher = rest(construct);
        if (!matcher.lookingAt()) {
            return false;
        }
        position = matcher.end();
        lastGroup = matcher.group(matcher.groupCount());
        return true;
    }

    private Matcher rest(Pattern construct) {
        return construct.matcher(regex).region(position, regex.length());
    }
}
