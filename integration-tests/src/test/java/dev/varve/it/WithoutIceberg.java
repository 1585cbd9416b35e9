package dev.varve.it;

import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.table.TableState;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** Loads Varve anew, as on a cluster that lacks Iceberg's jar. */
final class WithoutIceberg extends ClassLoader {
    WithoutIceberg() {
        super(WithoutIceberg.class.getClassLoader());
    }

    /** The newest {@link TableState} of a table, as an instance of the class that {@code loader} defines. */
    static Object table(ClassLoader loader, SparkSession spark, Path folder) throws ReflectiveOperationException {
        Object store = loader.loadClass(Sessions.class.getName())
                .getMethod("store", SparkSession.class, String.class, Map.class)
                .invoke(null, spark, folder.toString(), Map.of());
        return loader.loadClass(TableState.class.getName())
                .getMethod("latest", String.class, store.getClass())
                .invoke(null, "t", store);
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (name.startsWith("org.apache.iceberg.")) {
            throw new ClassNotFoundException(name);
        } else if (!name.startsWith("dev.varve.")) {
            return super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) {
            return loaded;
        }
        try (InputStream in = getParent().getResourceAsStream(name.replace('.', '/') + ".class")) {
            if (in == null) {
                throw new ClassNotFoundException(name);
            }
            byte[] bytes = in.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }
}
