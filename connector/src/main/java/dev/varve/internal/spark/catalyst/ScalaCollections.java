package dev.varve.internal.spark.catalyst;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import scala.collection.JavaConverters;
import scala.collection.immutable.Seq;

/** Converts between Java's collections and Scala's, using only calls that Scala 2.12 and 2.13 both have. */
@SuppressWarnings("deprecation")
public final class ScalaCollections {
    private ScalaCollections() {}

    public static <T> Seq<T> of(List<? extends T> list) {
        return JavaConverters.asScalaBuffer(new ArrayList<T>(list)).toList();
    }

    public static <T> List<T> list(scala.collection.Seq<T> seq) {
        return List.copyOf(JavaConverters.seqAsJavaList(seq));
    }

    /** Unlike {@link #list}, this allows nulls. */
    public static <T> Stream<T> stream(scala.collection.Iterable<T> elements) {
        return JavaConverters.asJavaCollection(elements).stream();
    }

    public static <K, V> scala.collection.immutable.Map<K, V> of(Map<K, V> map) {
        scala.collection.immutable.Map<K, V> result = scala.collection.immutable.Map$.MODULE$.empty();
        for (Map.Entry<K, V> entry : map.entrySet()) {
            result = result.$plus(new scala.Tuple2<>(entry.getKey(), entry.getValue()));
        }
        return result;
    }

    public static <K, V> Map<K, V> map(scala.collection.Map<K, V> map) {
        return new HashMap<>(JavaConverters.mapAsJavaMap(map));
    }
}
