package io.quorate.benchmarks.faulty;

import io.quorate.benchmarks.EchoService;
import io.quorate.crypto.Corretto;
import io.quorate.crypto.Ed25519Scheme;
import io.quorate.crypto.SignatureScheme;
import io.quorate.durability.files.FileStorageProvider;
import io.quorate.durability.transfer.CollaborativeTransfer;
import io.quorate.host.Caller;
import io.quorate.host.Clock;
import io.quorate.host.Host;
import io.quorate.host.Keys;
import io.quorate.host.Network;
import io.quorate.host.ReplicaSettings;
import io.quorate.identity.ClientAuthority;
import io.quorate.identity.CredentialsFile;
import io.quorate.identity.Identity;
import io.quorate.membership.KnownView;
import io.quorate.membership.Member;
import io.quorate.message.Message;
import io.quorate.node.Lanes;
import io.quorate.node.ReplicaNode;
import io.quorate.settings.Address;
import io.quorate.settings.LogMode;
import io.quorate.settings.Setting;
import io.quorate.settings.Settings;
import io.quorate.settings.SettingsFile;
import io.quorate.settings.Table;
import io.quorate.storage.MemoryStorage;
import io.quorate.storage.Storage;
import io.quorate.storage.StorageProvider;
import io.quorate.transport.Platform;
import io.quorate.transport.ReplicaTransport;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** An echo replica, put together from the product's parts, whose messages pass through a {@link TamperingNetwork}. */
final class EchoReplica<N extends TamperingNetwork> implements ReplicaTransport.Listener {
    private final ReplicaTransport transport;
    private final N network;
    private final ReplicaNode node;

    EchoReplica(Path directory, Function<Network, N> tampering) {
        Corretto corretto = Corretto.load();
        SignatureScheme scheme = new Ed25519Scheme(() -> corretto);
        Identity identity = CredentialsFile.read(directory);
        Member self = identity.member(scheme);
        Settings given = SettingsFile.read(directory, Setting.Scope.REPLICA);
        ReplicaSettings settings = given.forReplica();
        ClientAuthority authority = new ClientAuthority(identity.genesis());
        transport =
                new ReplicaTransport(Platform.best(), identity, self.id(), authority, settings.maxRequestBytes(), this);
        transport.bind(new Address(self.host(), self.port()), self);
        network = tampering.apply(transport);
        StorageProvider.Place place = new StorageProvider.Place(
                identity.genesis().id(),
                self.id(),
                directory.resolve(given.get(Table.LOG_DIR)),
                directory.resolve(given.get(Table.CHECKPOINT_DIR)));
        Storage storage = given.memoryOnly()
                ? new MemoryStorage()
                : new FileStorageProvider().open(place, given.get(Table.LOG_MODE) == LogMode.SYNC);
        Keys keys = new Keys(identity.genesis(), self.id(), scheme.signer(identity.voteKey()), scheme, authority);
        Host host = new Host(
                keys,
                new KnownView(identity.view()),
                settings,
                new MachineClock(),
                new SecureRandom(),
                network,
                storage,
                event -> {});
        Lanes lanes =
                new Lanes(transport.loop(), Executors.newSingleThreadExecutor(), Executors.newSingleThreadExecutor());
        node = new ReplicaNode(host, new EchoService(), lanes, new CollaborativeTransfer(), Cue::fail);
    }

    /** Starts the replica, and returns its network, through which it is told to misbehave. */
    N start() {
        transport.loop().execute(node::start);
        transport.loop().every(ReplicaNode.TICK_MILLIS, node::onTick);
        transport.open();
        return network;
    }

    @Override
    public void onPeerMessage(int replica, Message message) {
        if (network.letsIn(replica, message)) {
            node.onPeerMessage(replica, message);
        }
    }

    @Override
    public void onPeerLink(int replica, boolean up) {
        node.onPeerLink(replica, up);
    }

    @Override
    public void onClientConnected(Caller caller) {
        node.onClientConnected(caller);
    }

    @Override
    public void onClientMessage(Caller caller, Message message) {
        if (network.letsIn(caller, message)) {
            node.onClientMessage(caller, message);
        }
    }

    @Override
    public void onClientClosed(Caller caller) {
        node.onClientClosed(caller);
    }

    private static final class MachineClock implements Clock {
        @Override
        public long wallMillis() {
            return System.currentTimeMillis();
        }

        @Override
        public long monotonicMillis() {
            return System.nanoTime() / 1_000_000;
        }
    }
}
