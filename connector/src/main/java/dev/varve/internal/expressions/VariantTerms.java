package dev.varve.internal.expressions;

import dev.varve.internal.types.Value;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The terms under which a search index finds a variant. Every value in it other than a JSON null has a term of its path
 * followed by its {@link Kind}. A string, an integer or a boolean also has a term of its path followed by its text.
 */
public final class VariantTerms {
    /** The step of a path that leads to any element of an array. */
    public static final String ELEMENT = "[]";

    /** Casts turn values of one kind into those of another, so a search has to know which kinds a path has. */
    public enum Kind {
        STRING,
        INTEGER,
        BOOLEAN,
        OTHER;

        /** The last part of this kind's term. */
        public String label() {
            return "?" + name();
        }
    }

    /** Receives the terms of the value at one path of a variant. */
    public interface Place {
        /** The place that an object's key, or {@link #ELEMENT}, leads to from here. */
        Place step(String name);

        void hasTerm(String lastPart);
    }

    /** An expression that takes the value at a constant path from another expression, which gives a variant. */
    public record Lookup<E>(E variant, List<String> path) {}

    private VariantTerms() {}

    /** Finds the variants whose value at a path, cast to a type of the given kind, may have one of these texts. */
    public static SearchQuery equalTo(List<String> path, Kind castTo, List<Value.Bytes> texts) {
        // An integer or a boolean becomes exactly its text. Any other cast may turn many values into one.
        Stream<Kind> converted = Stream.of(Kind.values())
                .filter(kind -> kind == Kind.OTHER || (kind != castTo && castTo != Kind.STRING));
        Stream<Value.Bytes> exact = castTo == Kind.OTHER ? Stream.empty() : texts.stream();
        return SearchQuery.anyOf(Stream.concat(converted.map(kind -> utf8(kind.label())), exact)
                .map(last -> term(path, last))
                .toList());
    }

    private static SearchQuery term(List<String> path, Value.Bytes last) {
        List<Value.Bytes> parts = new ArrayList<>();
        path.forEach(step -> parts.add(utf8(step)));
        parts.add(last);
        return new SearchQuery.Term(parts);
    }

    private static Value.Bytes utf8(String text) {
        return new Value.Bytes(text.getBytes(StandardCharsets.UTF_8));
    }
}
