<?xml version="1.0" encoding="UTF-8"?>
<repomd xmlns="http://linux.duke.edu/metadata/repo" xmlns:rpm="http://linux.duke.edu/metadata/rpm">
  <revision>1704067201</revision>
  <data type="primary">
    <checksum type="sha256">14d1e4c34c62875a22a93a7432d264b6a37782f08cf0a290f9f809b63a74d5f5</checksum>
    <open-checksum type="sha256">de07f251c6cf0d9f1a7fcb7079170edc806a0c8ae5729c38fc79058d78de3c42</open-checksum>
    <location href="repodata/14d1e4c34c62875a22a93a7432d264b6a37782f08cf0a290f9f809b63a74d5f5-primary.xml.gz"/>
    <timestamp>1704067201</timestamp>
    <size>1577</size>
    <open-size>11365</open-size>
  </data>
  <data type="filelists">
    <checksum type="sha256">14f8a9df937ec0a7e5284a1b47916f76ce470f2b1a77b1f4882ef8d05640b1f6</checksum>
    <open-checksum type="sha256">0cfc169ae4fb178eea5d48acf589ef4ef7cbeadf873033c92e77686ab11699ad</open-checksum>
    <location href="repodata/14f8a9df937ec0a7e5284a1b47916f76ce470f2b1a77b1f4882ef8d05640b1f6-filelists.xml.gz"/>
    <timestamp>1704067201</timestamp>
    <size>855</size>
    <open-size>3283</open-size>
  </data>
  <data type="other">
    <checksum type="sha256">c17f585b82afe24112b52633f676d5f8d8d8872357a9c91aab9723567c20ed7e</checksum>
    <open-checksum type="sha256">6e476e0bf860a50324816dc1800d6c31e30223888a1caabe38891d382d45006f</open-checksum>
    <location href="repodata/c17f585b82afe24112b52633f676d5f8d8d8872357a9c91aab9723567c20ed7e-other.xml.gz"/>
    <timestamp>1704067201</timestamp>
    <size>814</size>
    <open-size>3061</open-size>
  </data>
  <data type="updateinfo">
    <checksum type="sha256">267f8e03bfefe989b9f06fe375c6d47654347ac8a5d3b35db9246c99f4906028</checksum>
    <open-checksum type="sha256">8bc48cb9561d831545f748a72230eb71072dbc11917b6a7c17161e88c2f6b3e3</open-checksum>
    <location href="repodata/267f8e03bfefe989b9f06fe375c6d47654347ac8a5d3b35db9246c99f4906028-updateinfo.xml.gz"/>
    <timestamp>1704067201</timestamp>
    <size>378</size>
    <open-size>697</open-size>
  </data>
</repomd>
