package dev.varve.internal.variants;

import dev.varve.internal.types.Type;
import dev.varve.internal.types.VariantPath;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;

/** Chooses a {@link Shredding} from a sample of a column's values: the most frequent paths, each with its most frequent type. */
public final class ShreddingChooser {
    /** With fewer values than this, a column costs more in the footer than it saves. */
    private static final int MIN_VALUES = 16;

    /** A path must occur in one of this many values of the sample. */
    private static final int RAREST = 20;

    private static final int MAX_DEPTH = 8;
    private static final int MAX_KEY_LENGTH = 128;

    /** Bounds the memory for objects that are used as maps, whose keys hardly repeat. */
    private static final int MAX_COUNTED_KEYS = 4096;

    private static final Type OBJECT = Type.of(Type.Kind.STRUCT);

    @SuppressWarnings("ArrayRecordComponent")
    private record Occurrence(VariantKeys keys, byte[] value, int at) {}

    /** A path, and the values that the sample has there. */
    private static final class Candidate {
        final Map<String, Candidate> siblings;
        final String key;
        final int depth;
        final List<Occurrence> values = new ArrayList<>();
        final Map<String, Candidate> chosenFields = new HashMap<>();
        Type commonestType = OBJECT;

        Candidate(Map<String, Candidate> siblings, String key, int depth) {
            this.siblings = siblings;
            this.key = key;
            this.depth = depth;
        }
    }

    private final Candidate root = new Candidate(new HashMap<>(), "", 0);
    private final Queue<Candidate> waiting =
            new PriorityQueue<>(Comparator.<Candidate>comparingInt(each -> -each.values.size())
                    .thenComparingInt(each -> each.depth)
                    .thenComparing(each -> each.key));

    /** Adds a variant to the sample. The arrays must not change afterwards. */
    public void add(byte[] value, byte[] metadata) {
        try {
            root.values.add(new Occurrence(new VariantKeys().open(metadata), value, 0));
        } catch (IndexOutOfBoundsException | IllegalArgumentException malformed) {
            // It says nothing about the other values.
        }
    }

    /** Chooses at most {@code maxPaths} paths, counting those of objects. Call it only once. */
    public Shredding choose(int maxPaths) {
        int minValues = Math.max(MIN_VALUES, root.values.size() / RAREST);
        examine(root, minValues);
        for (int paths = 0; paths < maxPaths && !waiting.isEmpty(); paths++) {
            Candidate next = waiting.remove();
            next.siblings.put(next.key, next);
            examine(next, minValues);
        }
        return root.values.size() < minValues ? Shredding.NONE : shredding(root);
    }

    private void examine(Candidate path, int minValues) {
        Map<Type, Integer> types = new LinkedHashMap<>();
        Map<String, Candidate> fields = new LinkedHashMap<>();
        VariantScalar scalar = new VariantScalar();
        for (Occurrence each : path.values) {
            try {
                boolean isObject = VariantBytes.isObject(each.value, each.at);
                types.merge(isObject ? OBJECT : scalar.read(each.value, each.at).type(), 1, Integer::sum);
                if (isObject && path.depth < MAX_DEPTH) {
                    countFields(path, each, fields);
                }
            } catch (IndexOutOfBoundsException | IllegalArgumentException malformed) {
                // It says nothing about the other values.
            }
        }
        types.remove(Type.of(Type.Kind.VOID));
        path.commonestType = types.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(OBJECT);
        if (path.commonestType.equals(OBJECT)) {
            // Some readers ignore letter case in the names of Parquet columns.
            Set<String> names = new HashSet<>();
            for (Candidate field : fields.values()) {
                if (field.values.size() >= minValues && names.add(field.key.toLowerCase(Locale.ROOT))) {
                    waiting.add(field);
                }
            }
        }
    }

    private static void countFields(Candidate path, Occurrence object, Map<String, Candidate> fields) {
        VariantMembers members = new VariantMembers().open(object.value, object.at);
        for (int i = 0; i < members.count(); i++) {
            String key = object.keys.name(members.keyId(i));
            if (fields.containsKey(key) || (fields.size() < MAX_COUNTED_KEYS && canNameColumn(key))) {
                fields.computeIfAbsent(key, unused -> new Candidate(path.chosenFields, key, path.depth + 1))
                        .values
                        .add(new Occurrence(object.keys, object.value, members.start(i)));
            }
        }
    }

    private static boolean canNameColumn(String key) {
        return !key.isEmpty() && key.length() <= MAX_KEY_LENGTH && VariantPath.isPlain(key);
    }

    private static Shredding shredding(Candidate path) {
        if (!path.commonestType.equals(OBJECT) && path.commonestType.kind() != Type.Kind.VARIANT) {
            return Shredding.ofScalar(path.commonestType);
        }
        Map<String, Shredding> fields = new HashMap<>();
        path.chosenFields.forEach((key, field) -> fields.put(key, shredding(field)));
        return Shredding.ofObject(fields);
    }
}
