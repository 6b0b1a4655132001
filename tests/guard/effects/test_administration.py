"""Disks, the network, processes, services, accounts, logs and backups."""

from support.families import cases, notable

EXPECTED = {
    "": """
        fdisk -l /dev/sda
        parted /dev/sda unit s print
        sgdisk -p /dev/sda
        wipefs /dev/sda
        wipefs -an /dev/sda
        mkfs.ext4 -n /dev/sda1
        lvm lvdisplay vg/data
        lvremove --test vg/data
        lvresize -L +5G vg/data
        cryptsetup luksDump /dev/sda1
        diskutil list
        diskutil info disk2
        diskutil erasevolume HFS+ RAM $(hdiutil attach -nomount ram://2048)
        zfs destroy -nv tank/data
        zpool status tank
        mdadm --detail /dev/md0
        blockdev --report
        iptables -t nat -L -n
        nft list ruleset
        ufw status verbose
        firewall-cmd --list-all
        ip route add default via 192.0.2.1
        ip -br link
        ifconfig eth0 up
        ngrok config check
        tailscale funnel status
        spctl --assess x.app
        csrutil status
        kill -9 48213
        kill -1 48213
        kill -0 $(pgrep node)
        kill $(lsof -ti:3000)
        lsof -ti :3000 | xargs kill -9
        kill $(pgrep -f 'node server.js')
        ps aux | grep vite | awk '{print $2}' | xargs kill
        pkill -f 'python manage.py runserver'
        pkill -STOP vite
        pkill -P 4242 node
        pkill -f .venv/bin/python
        killall Finder
        pgrep node
        shutdown -c
        last reboot
        systemctl status docker
        systemctl start postgresql
        systemctl --user restart shop
        systemctl list-timers
        service nginx status
        launchctl list
        brew services start redis
        pm2 restart api
        crontab -l
        at -l
        passwd -S dev
        visudo -c
        dscl . -read /Users/dev
        journalctl -u shop -n 50
        history 20
        restic -r /backup snapshots
        restic forget --keep-last 3 --dry-run
        borg list repo
        tmutil listbackups
        duplicity remove-older-than 1M file:///backup
        mkcert localhost
        chmod --help
    """,
    "disk": """
        mkfs -t ext4 /dev/sda
        mkfs.vfat -n BOOT /dev/sda1
        mkfs.ext4 "$DEVICE"
        parted -s /dev/sda mklabel gpt
        fdisk /dev/sda
        sgdisk --zap-all /dev/sda
        wipefs -a /dev/sda
        lvm lvremove vg/data
        lvresize -L -5G vg/data
        pvremove /dev/sda
        cryptsetup -q luksFormat /dev/sda1
        diskutil eraseDisk APFS Blank disk2
        diskutil apfs deleteVolume disk1s5
        zpool destroy tank
        zfs destroy -r tank/data
        mdadm --zero-superblock /dev/sda1
        blockdev --setro /dev/sda
    """,
    "write": """
        mkfs.ext4 -b 4096 -F disk.img
        parted -s /tmp/disk.img mklabel gpt
        chmod +x README.md
        chmod -x README.md
        chmod 777 README.md
        chmod -R u+w,go-w src
        chmod -R +w src
        chmod g+s src
        chmod u-s README.md
        chmod -R 777 /tmp/work
        chmod 600 ~/notes.txt
        chown -R dev:dev .
        chmod -R 755 ../dirty
        chmod -R 755 "$UNKNOWN"
        find . -type f -exec chmod 644 {} +
    """,
    "write accounts": """
        chmod -R 777 .
        chmod -R a+rwx src
        chmod u+s README.md
        chmod 4755 README.md
        chmod 777 /etc/passwd
        chown -R dev:dev ~/Documents
        chgrp --recursive staff /opt
        find . -type f -exec chmod 777 {} +
        find ~ -exec chown dev {} +
    """,
    "accounts": """
        useradd -m dev
        usermod -aG docker dev
        echo dev:pw | chpasswd
        dscl . -delete /Users/dev
        sysadminctl -deleteUser dev
        setcap cap_net_raw+ep ./server
    """,
    "expose": """
        iptables -t nat -F
        iptables -P INPUT ACCEPT
        nft flush ruleset
        ufw --force reset
        firewall-cmd --permanent --add-port=22/tcp
        pfctl -d
        ip link set dev eth0 down
        ip route flush table main
        ifconfig eth0 down
        route del default
        nmcli networking off
        networksetup -setairportpower en0 off
        ngrok http 3000
        cloudflared tunnel --url http://localhost:3000
        lt --port 3000
        tailscale funnel 3000
        setenforce 0
        spctl --master-disable
        csrutil disable
    """,
    "halt": """
        shutdown -h now
        systemctl reboot
        init 0
        kill -9 -1
        kill -s KILL -- -1
        kill -9 1
        killall -9 node
        pkill -f python3
        pkill -KILL -u dev
        pkill -f 'vite|node'
        pkill -f .
        kill $(pgrep node)
        kill -9 $(pidof python)
        pgrep -f node | xargs kill
        ps -eo pid= | xargs kill
        ps aux | grep '[n]ode' | awk '{print $2}' | xargs kill
    """,
    "service": """
        systemctl restart docker
        systemctl disable --now ssh
        service postgresql stop
        launchctl bootout system/com.example.job
        brew services stop postgresql@16
        supervisorctl stop all
        nginx -s stop
        pm2 kill
    """,
    "schedule": """
        crontab -r
        echo '0 3 * * * true' | crontab -
        echo true | at now + 1 hour
        systemctl --user enable --now backup.timer
        systemd-run --on-calendar daily true
        launchctl load job.plist
    """,
    "trust": """
        update-ca-certificates
        security add-trusted-cert -r trustRoot ca.crt
        mkcert -install
        keytool -importcert -cacerts -file ca.crt
    """,
    "logs": """
        journalctl --vacuum-time=1s
        history -c
        dmesg -C
        log erase --all
    """,
    "backup": """
        restic -r /backup forget --keep-last 1 --prune
        borg delete repo::monday
        kopia snapshot delete abc
        tmutil deletelocalsnapshots /
        timeshift --delete-all
        snapper -c root delete 4
        duplicity remove-older-than 1M --force file:///backup
        zfs destroy tank/data@monday
        btrfs subvolume delete /snapshots/1
    """,
}


@cases(EXPECTED)
def test_effects(box, command, expected):
    assert notable(box, command) == expected
