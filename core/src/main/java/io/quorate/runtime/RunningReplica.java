package io.quorate.runtime;

import static java.util.Objects.requireNonNull;

import io.quorate.Replica;
import io.quorate.ReplicaStatus;
import io.quorate.Service;
import io.quorate.crypto.SignatureScheme;
import io.quorate.execution.TransferProvider;
import io.quorate.host.Caller;
import io.quorate.host.Event;
import io.quorate.host.Host;
import io.quorate.host.Keys;
import io.quorate.host.ReplicaSettings;
import io.quorate.identity.ClientAuthority;
import io.quorate.identity.Identity;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import io.quorate.node.Lanes;
import io.quorate.node.ReplicaNode;
import io.quorate.settings.Address;
import io.quorate.storage.Storage;
import io.quorate.transport.Loop;
import io.quorate.transport.Platform;
import io.quorate.transport.ReplicaTransport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A replica's node on its threads, port and storage. */
final class RunningReplica implements Replica {
    private static final Logger LOG = LoggerFactory.getLogger(RunningReplica.class);

    /** How long closing waits for a service that is in the middle of a call. */
    private static final long SERVICE_MILLIS = 30_000;

    private final Keys keys;
    private final ReplicaSettings settings;
    private final StopRecord stops;
    private final String name;
    private final ReplicaTransport transport;
    private final Lane execution;
    private final Lane archive;
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private volatile @Nullable Storage storage;
    private volatile @Nullable ReplicaNode node;
    private volatile @Nullable Thread closer;

    /** Set once the start has succeeded, before which it is the builder's to close. */
    private volatile @Nullable Service started;

    RunningReplica(Identity identity, int self, SignatureScheme scheme, ReplicaSettings settings, StopRecord stops) {
        ClientAuthority authority = new ClientAuthority(identity.genesis());
        this.keys = new Keys(identity.genesis(), self, scheme.signer(identity.voteKey()), scheme, authority);
        this.settings = settings;
        this.stops = stops;
        this.name = "quorate-replica-" + self;
        this.execution = new Lane(name + "-execution", false, this::stop);
        this.archive = new Lane(name + "-archive", false, this::stop);
        this.transport = new ReplicaTransport(
                Platform.best(), identity, self, authority, settings.maxRequestBytes(), new Arrivals());
    }

    /** Takes the port before the disk, so that a start that fails on the port has touched nothing. */
    void start(Address address, Supplier<Storage> opener, TransferProvider transfers, Service service) {
        try {
            transport.bind(address);
            Storage opened = opener.get();
            storage = opened;
            stops.onStart(opened.log().recovered().reached());
            Host host = new Host(keys, settings, new SystemClock(), new SecureRandom(), transport, opened, this::count);
            node = new ReplicaNode(
                    host, service, new Lanes(transport.loop(), execution, archive), transfers, this::stop);
        } catch (RuntimeException | Error e) {
            release(e);
            throw e;
        }
        started = service;
        transport.loop().execute(() -> step(ReplicaNode::start));
        transport.loop().every(ReplicaNode.TICK_MILLIS, () -> step(ReplicaNode::onTick));
        transport.open();
    }

    @Override
    public ReplicaStatus status() {
        ReplyMessage.StatusReport report = requireNonNull(node).status();
        return closer == null
                ? Row.of(keys.self(), report, report.evidence())
                : Row.down(keys.self(), "it has stopped", report.evidence());
    }

    @Override
    public CompletableFuture<Void> stopped() {
        return stopped;
    }

    @Override
    public void close() {
        stop(null);
        // A service may close its own replica, whose end then waits for that call to return.
        if (!execution.isCurrent()) {
            Loop.join(closer, Long.MAX_VALUE / 2_000_000);
        }
    }

    /** Any lane may call this, so the lanes are waited for on a thread of its own. */
    private synchronized void stop(@Nullable Throwable failure) {
        if (closer != null) {
            return;
        }
        if (node != null) {
            node.stop();
        }
        Thread thread = new Thread(() -> finish(failure), name + "-closing");
        thread.setDaemon(false);
        thread.start();
        closer = thread;
    }

    private void finish(@Nullable Throwable failure) {
        Throwable cause = failure;
        try {
            if (failure != null) {
                LOG.error("Replica {} stops: {}", keys.self(), failure.toString(), failure);
            }
            release(failure);
        } catch (RuntimeException | Error e) {
            LOG.error("Replica {} did not close cleanly", keys.self(), e);
            cause = failure == null ? e : failure;
        }
        if (cause == null) {
            LOG.info("Replica {} has stopped", keys.self());
            stopped.complete(null);
        } else {
            stopped.completeExceptionally(cause);
        }
    }

    private void release(@Nullable Throwable failure) {
        try (Storage closedLast = storage) {
            transport.close();
            execution.close(SERVICE_MILLIS);
            archive.close(SERVICE_MILLIS);
            stops.onStop(failure, node == null ? 0 : node.answered());
            if (node != null) {
                node.release();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            if (started != null) {
                started.close();
            }
        }
    }

    private void count(Event event) {
        LOG.trace("Replica {} counts {}", keys.self(), event);
    }

    /** What the node throws is a broken invariant of ours, and must not pass for the fault of a connection. */
    private void step(Consumer<ReplicaNode> input) {
        try {
            input.accept(requireNonNull(node));
        } catch (RuntimeException | Error e) {
            stop(e);
        }
    }

    private final class Arrivals implements ReplicaTransport.Listener {
        @Override
        public void onPeerMessage(int replica, Message message) {
            step(running -> running.onPeerMessage(replica, message));
        }

        @Override
        public void onPeerLink(int replica, boolean up) {
            step(running -> running.onPeerLink(replica, up));
        }

        @Override
        public void onClientConnected(Caller caller) {
            step(running -> running.onClientConnected(caller));
        }

        @Override
        public void onClientMessage(Caller caller, Message message) {
            step(running -> running.onClientMessage(caller, message));
        }

        @Override
        public void onClientClosed(Caller caller) {
            step(running -> running.onClientClosed(caller));
        }
    }
}
