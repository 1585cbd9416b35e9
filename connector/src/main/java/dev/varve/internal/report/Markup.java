package dev.varve.internal.report;

import java.util.ArrayDeque;
import java.util.Deque;

/** Writes HTML and SVG. Every text and attribute value is escaped, so nothing from a table can become markup. */
final class Markup {
    private final StringBuilder out;
    private final Deque<String> open = new ArrayDeque<>();

    /** {@code prologue} is written without escaping. */
    Markup(String prologue) {
        out = new StringBuilder(prologue);
    }

    /** Starts an element. {@code attributes} alternates names and values. */
    Markup open(String tag, Object... attributes) {
        single(tag, attributes);
        open.push(tag);
        return this;
    }

    /** An HTML element that has no end tag. */
    Markup single(String tag, Object... attributes) {
        out.append('<').append(tag);
        for (int i = 0; i < attributes.length; i += 2) {
            out.append(' ').append(attributes[i]).append("=\"");
            text(
                    attributes[i + 1] instanceof Double pixels
                            ? Double.toString(Math.round(pixels * 10) / 10.0)
                            : attributes[i + 1].toString());
            out.append('"');
        }
        out.append('>');
        return this;
    }

    Markup close() {
        out.append("</").append(open.pop()).append(">\n");
        return this;
    }

    Markup element(String tag, String text, Object... attributes) {
        return open(tag, attributes).text(text).close();
    }

    Markup text(String text) {
        for (int i = 0; i < text.length(); i++) {
            char letter = text.charAt(i);
            switch (letter) {
                case '&' -> out.append("&amp;");
                case '<' -> out.append("&lt;");
                case '>' -> out.append("&gt;");
                case '"' -> out.append("&quot;");
                default -> out.append(Character.isISOControl(letter) && letter != '\n' ? '\uFFFD' : letter);
            }
        }
        return this;
    }

    @Override
    public String toString() {
        return out.toString();
    }
}
