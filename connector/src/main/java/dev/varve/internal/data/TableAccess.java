package dev.varve.internal.data;

import dev.varve.internal.storage.FileSystems;
import dev.varve.internal.storage.TablePaths;
import java.io.Serializable;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.broadcast.Broadcast;

/**
 * Tells a task where a table's files are, and which Hadoop configuration opens them.
 *
 * @param caches whether footers and bitmaps may come from memory. A check of the files themselves must not use them.
 */
public record TableAccess(TablePaths paths, ConfigurationSupplier hadoop, boolean caches) implements Serializable {
    /** Supplies the Hadoop configuration, on the driver or on an executor. */
    @FunctionalInterface
    public interface ConfigurationSupplier extends Serializable {
        Configuration get();
    }

    /** This is a record and not a lambda, so that two instances with the same broadcast are equal. */
    private record FromBroadcast(Broadcast<SerializableHadoopConf> broadcast) implements ConfigurationSupplier {
        @Override
        public Configuration get() {
            return broadcast.value().configuration();
        }
    }

    public TableAccess(TablePaths paths, Broadcast<SerializableHadoopConf> hadoop) {
        this(paths, new FromBroadcast(hadoop));
    }

    public TableAccess(TablePaths paths, ConfigurationSupplier hadoop) {
        this(paths, hadoop, true);
    }

    public TableAccess uncached() {
        return new TableAccess(paths, hadoop, false);
    }

    public Configuration configuration() {
        return hadoop.get();
    }

    public org.apache.hadoop.fs.FileSystem fileSystem(org.apache.hadoop.fs.Path path) {
        return FileSystems.of(path, configuration());
    }
}
