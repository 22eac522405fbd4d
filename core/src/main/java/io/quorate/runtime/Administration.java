package io.quorate.runtime;

import io.quorate.Administrator;
import io.quorate.Backup;
import io.quorate.ConfigurationException;
import io.quorate.Credentials;
import io.quorate.Progress;
import io.quorate.chain.Order;
import io.quorate.crypto.Digest;
import io.quorate.identity.Certifier;
import io.quorate.identity.CredentialsFile;
import io.quorate.identity.Identity;
import io.quorate.identity.Pem;
import java.io.IOException;
import java.nio.file.Path;

/** An administrator is a client with a reserved name, whose certificate the authority issues to itself. */
final class Administration implements Administrator {
    private final Certifier certifier;
    private final TimedClient client;

    Administration(Certifier certifier, TimedClient client) {
        this.certifier = certifier;
        this.client = client;
    }

    @Override
    public Credentials addClient(String name) {
        Identity identity = certifier.client(name);
        admit(identity);
        return Pem.encode(identity);
    }

    @Override
    public void addClient(String name, Path directory) {
        Identity identity = certifier.client(name);
        try {
            CredentialsFile.replace(directory, identity, () -> admit(identity));
        } catch (IOException e) {
            throw new ConfigurationException(directory + " cannot be written: " + e, e);
        }
    }

    private void admit(Identity identity) {
        var unused = client.order(new Order(identity.name(), Digest.of(Identity.encoded(identity.certificate()))));
    }

    @Override
    public boolean revokeClient(String name) {
        return client.order(new Order(Certifier.checkedName(name), Digest.ZERO))[0] == 1;
    }

    @Override
    public byte[] invoke(byte[] command) {
        return client.invoke(command);
    }

    @Override
    public Backup backup(Path file, String service, Progress progress) {
        return client.backup(file, service, progress);
    }

    @Override
    public void close() {
        client.close();
    }
}
