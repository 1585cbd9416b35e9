package dev.varve.internal.data;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;

/** A Hadoop configuration that can be sent to executors. */
public final class SerializableHadoopConf implements Serializable {
    private static final long serialVersionUID = 1L;

    private record CachedBroadcast(
            SparkContext context, Map<String, String> entries, Broadcast<SerializableHadoopConf> broadcast) {}

    private static final AtomicReference<CachedBroadcast> LAST = new AtomicReference<>();

    private final Map<String, String> entries;
    private transient @Nullable Configuration configuration;

    private SerializableHadoopConf(Map<String, String> entries) {
        this.entries = entries;
    }

    /**
     * Broadcasts the configuration, or reuses the previous broadcast if the configuration is unchanged. A new broadcast
     * takes as long as a small query.
     */
    @SuppressWarnings("ReferenceEquality")
    public static Broadcast<SerializableHadoopConf> broadcast(SparkContext context, Configuration configuration) {
        Map<String, String> entries = new HashMap<>();
        configuration.forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
        CachedBroadcast last = LAST.get();
        if (last == null || last.context() != context || !last.entries().equals(entries)) {
            last = new CachedBroadcast(
                    context,
                    entries,
                    JavaSparkContext.fromSparkContext(context).broadcast(new SerializableHadoopConf(entries)));
            LAST.set(last);
        }
        return last.broadcast();
    }

    public synchronized Configuration configuration() {
        if (configuration == null) {
            Configuration built = new Configuration(false);
            entries.forEach(built::set);
            configuration = built;
        }
        return configuration;
    }
}
