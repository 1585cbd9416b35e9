package dev.varve.it;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.SocketFactory;

/** Sockets for PostgreSQL's driver that can break at the moment of a {@code COMMIT}. */
public final class CommitSockets extends SocketFactory {
    /** The options with which a catalog uses these sockets, and sends each {@code COMMIT} as plain text. */
    static final Map<String, String> OPTIONS = Map.of(
            "jdbc.socketFactory",
            CommitSockets.class.getName(),
            "jdbc.sslmode",
            "disable",
            "jdbc.prepareThreshold",
            "0");

    /** What becomes of one commit: whether it reaches the server, and what happens before its sender hears of the break. */
    record Break(boolean delivered, Runnable meanwhile) {}

    static final AtomicReference<Break> NEXT = new AtomicReference<>();

    @Override
    public Socket createSocket() {
        return new Socket() {
            @Override
            public OutputStream getOutputStream() throws IOException {
                return new FilterOutputStream(super.getOutputStream()) {
                    @Override
                    public void write(byte[] bytes, int offset, int length) throws IOException {
                        Break planned =
                                new String(bytes, offset, length, StandardCharsets.ISO_8859_1).contains("COMMIT\0")
                                        ? NEXT.getAndSet(null)
                                        : null;
                        if (planned == null || planned.delivered()) {
                            out.write(bytes, offset, length);
                        }
                        if (planned != null) {
                            if (planned.delivered()) {
                                getInputStream().read();
                            }
                            out.close();
                            planned.meanwhile().run();
                            throw new IOException("The connection broke");
                        }
                    }
                };
            }
        };
    }

    @Override
    public Socket createSocket(String host, int port) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress localHost, int localPort) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) {
        throw new UnsupportedOperationException();
    }
}
