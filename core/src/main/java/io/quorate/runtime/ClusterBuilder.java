package io.quorate.runtime;

import static java.util.Objects.requireNonNull;

import io.quorate.Cluster;
import io.quorate.ConfigurationException;
import io.quorate.FaultModel;
import io.quorate.Progress;
import io.quorate.crypto.Ed25519Scheme;
import io.quorate.identity.Issuer;
import io.quorate.membership.View;
import io.quorate.settings.Address;
import io.quorate.settings.Setting;
import io.quorate.settings.Settings;
import io.quorate.settings.Table;
import io.quorate.settings.Text;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The implementation of {@link Cluster.Builder}. */
public final class ClusterBuilder implements Cluster.Builder {
    private final Map<Integer, Address> addresses = new TreeMap<>();
    private FaultModel model = FaultModel.BYZANTINE;
    private Settings settings = Settings.none(Setting.Scope.BOTH);

    private @Nullable Path backup;
    private Progress progress = Progress.NONE;

    /** For {@link java.util.ServiceLoader}. */
    public ClusterBuilder() {}

    @Override
    public Cluster.Builder replica(int id, String host, int port) {
        String bare = host.strip().replaceFirst("^\\[(.*)]$", "$1");
        if (id < 0 || addresses.containsKey(id)) {
            throw new ConfigurationException("Replica " + id + " needs an id of its own that is not negative.");
        }
        if (!Address.isHost(bare) || bare.matches("[0.]+|[0:]+")) {
            throw new ConfigurationException("Replica " + id + " cannot be reached at '" + Text.printable(host)
                    + "'; give a host name or an IP address, without a port.");
        }
        if (!Address.isPort(port)) {
            throw new ConfigurationException("Replica " + id + "'s port " + port + " is not from 1 to 65535.");
        }
        Address address = new Address(bare.toLowerCase(Locale.ROOT), port);
        if (addresses.containsValue(address)) {
            throw new ConfigurationException("Replica " + id + " cannot share " + address + " with another replica.");
        }
        addresses.put(id, address);
        return this;
    }

    @Override
    public Cluster.Builder faultModel(FaultModel given) {
        model = requireNonNull(given, "model");
        return this;
    }

    @Override
    public Cluster.Builder set(String key, String value) {
        settings = settings.with(key, value);
        return this;
    }

    @Override
    public Cluster.Builder restore(Path file, Progress listener) {
        backup = requireNonNull(file, "backup");
        progress = requireNonNull(listener, "progress");
        return this;
    }

    @Override
    public Cluster build() {
        if (addresses.isEmpty() || addresses.size() > View.MAX_MEMBERS) {
            throw new ConfigurationException(
                    "A cluster has 1 to " + View.MAX_MEMBERS + " replicas, not " + addresses.size() + ".");
        }
        long hosts = addresses.values().stream().map(Address::host).distinct().count();
        if (settings.get(Table.LISTEN).port() != 0 && hosts < addresses.size()) {
            throw new ConfigurationException("listen names one port for replicas that share a host; leave it out.");
        }
        for (Setting<Path> setting : List.of(Table.LOG_DIR, Table.CHECKPOINT_DIR)) {
            Path path = settings.get(setting);
            if (addresses.size() > 1 && (path.isAbsolute() || path.startsWith(".."))) {
                throw new ConfigurationException(setting.name() + "=" + path + " would be one directory for all"
                        + " replicas. Move each replica's files later, and set it in that replica's own settings.");
            }
        }
        Places.checkApart(settings.get(Table.LOG_DIR), settings.get(Table.CHECKPOINT_DIR));
        if (backup != null && settings.memoryOnly()) {
            throw new ConfigurationException("log.mode=memory writes no files, so it cannot start from a backup.");
        }
        Restoration restoration = backup == null ? null : new Restoration(backup, progress);
        return new NewCluster(
                settings.consistent(),
                new Issuer(
                        model,
                        addresses,
                        new Ed25519Scheme(),
                        first -> restoration == null ? null : restoration.bindTo(first)),
                restoration);
    }
}
